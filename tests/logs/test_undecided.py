import pytest

from doctor.render.explanation import explanation_json

MESSAGES = {
    "loading\nKilled": "was killed",
    "RuntimeError: cuDNN error: CUDNN_STATUS_NOT_INITIALIZED": "cuDNN could not start",
    "Check failed: status == CUDNN_STATUS_SUCCESS (3 vs. 0) CUDNN_STATUS_BAD_PARAM": "CUDNN_STATUS_BAD_PARAM",
}


@pytest.mark.parametrize(("log", "words"), MESSAGES.items())
def test_a_message_with_causes_on_both_sides_gets_no_verdict(triage, log, words):
    answer = explanation_json(triage(log))
    assert (answer["findings"], answer["build_problem"]) == ([], None)
    assert words in answer["undecided"]["title"]
    assert any(cause.startswith("in the install") for cause in answer["undecided"]["causes"])


@pytest.mark.parametrize("log", MESSAGES)
def test_another_line_can_decide(triage, log):
    explanation = triage(f"{log}\nRuntimeError: CUDA out of memory.")
    assert (explanation.undecided, explanation.build_problem) == (None, False)


def test_the_terminal_says_how_to_tell(cli):
    done = cli(log="CUDNN_STATUS_NOT_INITIALIZED")
    assert done.returncode == 0
    assert done.stdout.startswith("This may or may not be the build: cuDNN could not start.")
    assert "idle GPU" in done.stdout
