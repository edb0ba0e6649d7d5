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
        (["a:May I have your name?", "c:Odile", "a:Thanks. One moment.", "c:It broke.", "a:Sorry."], 4, []),
        (["c:good day, Odile here", "a:How can I help you, Odile?", "c:It broke.", "a:Sorry."], 3, []),
        (["c:My lamp broke.", "a:Hello, how can I help?", "c:As I said, the lamp broke.", "a:Sorry."], 1, [3]),
        (["c:It broke.", "a:Refunded. Anything else?", "c:no, you have been great!", "a:Bye."], 1, []),
        (["c:It broke.", "a:Refunded.", "c:Good to know, what a relief.", "a:Have a great day."], 1, []),
        (["c:It broke.", "a:Refunded. Anything else?", "c:Thanks. When will I get it?", "a:Friday."], 1, [3]),
        (["c:It broke.", "a:Try a reset.", "c:Thanks, but that did not work."], 1, [3]),
    ],
)
def test_a_thread_is_cut_after_the_request_and_each_open_follow_up(thread, opening, later):
    messages = [{"role": {"c": "customer", "a": "agent", "n": "note"}[turn[0]], "body": turn[2:]} for turn in thread]
    assert (turns.opening(messages), list(turns.follow_ups(messages, opening))) == (opening, later)
