from tests.logs.catalogue import read


def test_the_same_sentence_in_passing_is_no_finding(triage):
    for example in read("fallback/statements.txt"):
        assert not triage("".join(f"INFO {line}\n" for line in example.log.splitlines())).findings, example.log


def test_a_run_that_goes_on_has_got_past_it(triage):
    sentence = "renderer: sm_35 is not supported"
    assert triage(sentence).findings
    assert not triage(sentence + "\nframe 1\nframe 2\nframe 3\nsaved").findings
