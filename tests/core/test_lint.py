import shutil

import pytest

from ktconform.cli.main import main
from ktconform.language.suite import load_spec
from ktconform.layout import STEPS

SOUND = """\
Feature: A subject
  Why it matters.

  @TOL-01
  Rule: A rule
    Source: kueue#1304

    @TOL-01/first
    Scenario: The first
      When a queued Job "train" is created
      Then "train" is suspended
"""
SECOND_RULE = "\n  @TOL-02\n  Rule: Another\n    Source: kueue#1304\n\n    @TOL-02/second\n    Scenario: {}\n"
STEPS_OF_ONE = '      When a Job "a" is created\n      Then "a" is running\n'
OUTLINE = """
    Scenario Outline: A <kind>
      When a {} "train" is created
      Then "train" is running

      Examples:
        | id | kind |
"""
KNOWN = """\
    Source: kueue#1304
    Known violation: It breaks
      In: Kueue
      Step: {}
      Seen: x
      Report: none known
"""


@pytest.fixture
def lint(tmp_path, capsys):
    def lint(feature, more_steps=None, encoding="utf-8"):
        (tmp_path / "features").mkdir()
        (tmp_path / "features" / "a.feature").write_bytes(feature.encode(encoding))
        steps = STEPS
        if more_steps:
            steps = shutil.copytree(STEPS, tmp_path / "steps")
            (steps / "more.py").write_text(f'"""More."""\nfrom ktconform.language.phrases import phrase\n{more_steps}')
        code = main(["lint", "--features", str(tmp_path / "features"), "--steps", str(steps)])
        return code, capsys.readouterr().out

    return lint


def test_the_suites_own_features_are_sound(capsys):
    assert main(["lint"]) == 0, capsys.readouterr().out


def test_a_file_as_windows_saves_it_reads_like_a_clean_one(lint, tmp_path):
    assert lint(SOUND.replace("\n", "\r\n"), encoding="utf-8-sig") == (0, "")
    assert load_spec(tmp_path / "features").scenarios["TOL-01/first"].steps[1].text == '"train" is suspended'


@pytest.mark.parametrize(
    ("feature", "said"),
    [
        (SOUND + SECOND_RULE.format("The first") + STEPS_OF_ONE, "only the last would run"),
        (SOUND + SECOND_RULE.format("Empty"), "there are no steps"),
        (SOUND + SECOND_RULE.format("Stray") + '      then "a" is running\n' + STEPS_OF_ONE, "read as description"),
        (SOUND + OUTLINE.format("<knid>") + "        | a | Job |\n", "no Examples column is called <knid>"),
        (SOUND + OUTLINE.format("<kind>"), "has no rows"),
        (SOUND + "        | a | table |\n", "table would be ignored"),
        (SOUND.replace("is suspended", "is asleep"), "no definitions match"),
        (SOUND.replace("is suspended", "has selector"), "needs a value"),
        (SOUND.replace("@TOL-01/first", "@TOL-01/first @since:v0.6.0"), "unknown tag"),
        (SOUND.replace('Then "train" is suspended', 'Then someone deletes "train"'), "looks at nothing"),
        (SOUND.replace("Source:", "Sauce:"), "not a note"),
        (SOUND + SECOND_RULE.format("Other").replace("02", "01") + STEPS_OF_ONE, "used more than once"),
        (SOUND.replace("    Source: kueue#1304\n", KNOWN.format("a step that is gone")), "no step starts with"),
        (SOUND.replace("When", "Given Kueue is configured to guess\n      When"), "no configuration"),
        (SOUND + "  stray text\n", "expected"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_mistake_in_a_feature_is_named_with_its_file(lint, feature, said):
    code, out = lint(feature)
    assert code == 1
    assert said in out
    assert "a.feature" in out


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ('@phrase("it waits", role="check")\nasync def waits(world): ...', "an async step never runs"),
        ('@phrase(\'"train" is suspended\', role="check")\ndef again(world): ...', "2 definitions match"),
        ('from pytest_bdd import then\n@then("it hides")\ndef hides(): ...', "define steps with @phrase"),
    ],
)
def test_a_mistake_in_the_definitions_is_named(lint, steps, said):
    code, out = lint(SOUND, steps)
    assert code == 1
    assert said in out
