import pytest

from goldcase.sources import turns


@pytest.mark.parametrize(
    ("thread", "opening", "later"),
    [
        (["c:It broke.", "a:Sorry.", "c:Thanks, that is all for today."], 1, []),
        (
            [
                "c:Hi!",
                "a:How can I help?",
                "c:Just a quick question",
                "a:Yes?",
                "c:It broke.",
                "n:x",
                "c:On Monday.",
                "a:Sorry.",
            ],
            7,
            [],
        ),
        (["c:It broke.", "a:Which one?", "c:The oak one, from March.", "a:Done."], 1, [3]),
        (["c:Hello?", "a:Hello."], 1, []),
    ],
)
def test_a_thread_is_cut_after_the_request_and_each_open_follow_up(thread, opening, later):
    messages = [{"role": {"c": "customer", "a": "agent", "n": "note"}[turn[0]], "body": turn[2:]} for turn in thread]
    assert (turns.opening(messages), turns.follow_ups(messages, opening)) == (opening, later)
