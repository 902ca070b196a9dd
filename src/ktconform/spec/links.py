"""Short references to upstream, such as `kueue#1304` or `kueue:pkg/podset/podset.go`, as addresses."""

import re

_REPOSITORIES = {
    "kueue": ("kubernetes-sigs/kueue", "v0.19.2"),
    "trainer": ("kubeflow/trainer", "v2.4.0"),
    "jobset": ("kubernetes-sigs/jobset", "v0.13.0"),
    "lws": ("kubernetes-sigs/lws", "v0.9.0"),
    "appwrapper": ("project-codeflare/appwrapper", "v1.2.2"),
}
_REFERENCE = re.compile(rf"({'|'.join(_REPOSITORIES)})(?:#(\d+)|:([\w./-]+)(?:@([\w.-]+))?)")


def url(reference: str) -> str | None:
    """The address of a reference; None for text that is none."""
    match = _REFERENCE.fullmatch(reference)
    if not match:
        return None
    project, number, path, tag = match.groups()
    repository, default_tag = _REPOSITORIES[project]
    where = f"issues/{number}" if number else f"blob/{tag or default_tag}/{path}"
    return f"https://github.com/{repository}/{where}"
