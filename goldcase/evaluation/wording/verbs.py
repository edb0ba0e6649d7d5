"""The stems of the words with which support mail tells of work, in groups that can stand for one another."""

from goldcase.evaluation.wording.sentences import stem


def _stemmed(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


CHANGE = _stemmed(
    "update change modify edit amend adjust correct switch move set upgrade downgrade reschedule rebook redirect "
    "reroute"
)
CANCEL = _stemmed("cancel terminate end close stop void unsubscribe deactivate discontinue")
REFUND = _stemmed("refund reimburse repay")
REMOVE = _stemmed("delete remove erase waive")
SEND = _stemmed("send resend email mail issue dispatch ship post trigger")
CREATE = _stemmed(
    "create open book rebook order place schedule arrange reserve register generate issue file log raise submit set"
)
ADD = _stemmed("add apply grant credit issue give award")
REFER = _stemmed(
    "escalate transfer pass forward hand refer flag notify alert request ask submit raise send route assign inform "
    "contact"
)
LOOK = _stemmed("get find search look lookup list read fetch retrieve query check view show verify calculate think")
GROUPS = (CHANGE, CANCEL, REFUND, REMOVE, SEND, CREATE, ADD, REFER)
CARRY_OUT = _stemmed(
    "process complete initiate start issue make do put go sort take handle finalize action execute approve authorize "
    "confirm arrange"
)
"""Their object names the deed: `I have processed the cancellation`."""
VAGUE = CARRY_OUT | SEND | CREATE | ADD
DEEDS = CARRY_OUT.union(
    *GROUPS,
    _stemmed("replace reset unlock extend deliver pause exchange restore reverse fix resolve repair expedite"),
)
GRANT = _stemmed("approve authorize confirm complete grant give")
COLLEAGUES = _stemmed("team colleague specialist manager supervisor lead department human agent")
SHIPPING = _stemmed("ship dispatch send deliver transit post")
PAPERWORK = _stemmed("request policy form instructions details question enquiry inquiry claim case ticket information")
BENEFITS = REFUND | _stemmed(
    "credit voucher coupon discount gift compensation certificate points replacement upgrade waive"
)
"""What a customer will wait for, whether or not the agent has a tool for it."""
CHANGES_NOTHING = LOOK | _stemmed(
    "review examine investigate inspect study locate identify pull track compare consider notice note see hear learn "
    "receive understand realize confirm include attach enclose outline mention explain describe provide answer address "
    "summarize quote write tell try want hope miss appreciate spot discover determine apologize help keep let like "
    "leave follow reach work thank misread assume expect promise offer say share link highlight"
)
"""Reading, thinking and telling. Any other verb in `I have ...ed` is a claim, or at least a doubt."""
