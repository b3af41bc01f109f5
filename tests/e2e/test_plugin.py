"""The plugin that `oracles install` lays down, through the real client."""

import pytest

from tests.e2e.client import Tool, answer_dialogs, bash, played


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_the_model_is_offered_the_postmortem_skill_and_can_follow_it(box, scope):
    box.oracles("install", f"--scope={scope}", check=True)
    # The client loads a project's plugins only once its folder is trusted.
    answer_dialogs(box)
    model = played(box, Tool("Skill", {"skill": "oracles:postmortem"}), bash("oracles rule list"))
    assert "oracles:postmortem: Turn a bug fix into a proven ast-grep rule" in model.opening
    assert "oracles rule prove ID --fix COMMIT" in model.heard[0]
    assert "no-breakpoint" in model.heard[1]


def test_the_skill_is_gone_after_uninstall(box):
    box.oracles("install", check=True)
    box.oracles("uninstall", check=True)
    opening = played(box, "Done.").opening
    assert opening
    assert "postmortem" not in opening
