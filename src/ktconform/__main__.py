import sys

from ktconform.cli.main import main

sys.exit(main())
