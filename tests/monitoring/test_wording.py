import polars as pl
import pytest

from goldcase.monitoring import wording
from goldcase.monitoring.wording import Act

ENDS_IT = [
    "Much appreciated. The parcel came this morning and the kids love it.",
    "Thanks!",
    "thank you",
    "THX",
    "👍",
    "Perfect, thanks a lot.",
    "Hi Ava,\n\nThank you so much for the quick help.\n\nBest regards,\nIlse Varnock",
    "Great, that worked. Thanks again!",
    "That did the trick, cheers.",
    "No problem, thanks for sorting out the broken lamp.",
    "Thanks, no further questions.",
    "All good now, you can close the ticket.",
    "It didn't start at first, but now it works.",
    "Got it, will try that tonight.",
    "Thanks, that's exactly what I needed.",
    "Thanks!\n\nOn Mon, 2 Mar 2026 at 09:00, Ava <ava@shop.example> wrote:\n> Is it still broken? Please tell us.",
    "Thank you, the issue is resolved and I don't need further help.",
    "Thanks, I'll get in touch if I need anything else.",
    "Thanks, I didn't know that!",
    "It works now. The problem was that the plug was not in.",
    "Grazie mille!",
    "Vielen Dank, das hat geholfen!",
    "Danke schön. Es funktioniert wieder.",
    "Alles klar, besten Dank für die schnelle Antwort.",
    "Merci beaucoup, c'est parfait.",
    "Merci, ça fonctionne maintenant.",
    "Je vous remercie pour votre aide.",
    "Merci de votre réponse rapide.",
    "¡Muchas gracias! Ya funciona.",
    "Perfecto, gracias por la ayuda.",
    "Mil gracias, todo bien.",
]
GOES_ON = [
    "No change.",
    "Thanks, it's happening again.",
    "It still does not work.",
    "Thanks, but the refund has not come.",
    "Thanks! Can you also change my address?",
    "Thanks. Please send the invoice too.",
    "Thanks for nothing.",
    "Thank you for your reply. Unfortunately that didn't help.",
    "Thanks. I was charged twice.",
    "Thanks for the reply but it flickers as before",
    "Hi Ava,\n\nThanks!\n\nBut it is broken again",
    "That worked, thanks. One more thing: the shade is loose.",
    "The problem is not solved.",
    "Where is it",
    "You sent a blue one.",
    "?",
    "Thanks in advance for sending a new one.",
    "I am on holiday until Monday, can you hold the parcel?",
    "It worked for a day and then stopped.",
    "I hope this gets resolved soon.",
    "Fine. Cancel my order.",
    "Thanks, also my address has changed.",
    "Gracias, el problema continúa.",
    "Danke, aber das Paket ist nicht da.",
    "Danke. Können Sie mir die Rechnung schicken",
    "Es funktioniert leider nicht.",
    "Das funktioniert nicht.",
    "Merci, mais je n'ai rien reçu.",
    "Ça ne marche pas.",
    "Gracias, pero no ha llegado.",
    "Gracias. ¿Cuándo llega el reembolso",
    "Ya no funciona.",
    "Grazie, ma non funziona.",
]
AWAY = [
    "I am out of the office until 9 March with no access to email.",
    "Ich bin bis zum 9. März nicht im Büro.",
    "Je suis absente jusqu'au 9 mars.",
    "Estoy fuera de la oficina hasta el lunes.",
]
PASSES_ON = {Act.HANDOVER, Act.FORWARD}
STAFF = {
    "I am passing this to a colleague.": {Act.HANDOVER},
    "A member of our team will get back to you today.": PASSES_ON,
    "Ich leite Ihre Frage an eine Kollegin weiter.": {Act.HANDOVER},
    "Je transmets votre demande à un conseiller.": {Act.HANDOVER},
    "Le paso con un compañero.": {Act.HANDOVER},
    "I have forwarded this to our billing team.": PASSES_ON,
    "Your refund is on its way. If you need more, I can pass you to a colleague.": {Act.ANSWER, Act.FORWARD},
    "It ships on Monday. Is there anything else I can do?": {Act.ANSWER},
    "It ships on Monday, see https://shop.example/track?id=4. Does that help?": {Act.ANSWER},
    "We have received your return and refunded it.": {Act.ANSWER},
    "Which order is it?": {Act.QUESTION},
    "Please send us a photo.": {Act.QUESTION},
    "You're welcome!": {Act.FAREWELL},
    "Glad to hear it. Actually, the window is 30 days, not 14.": {Act.ANSWER},
    "We have received your request and will reply within two days.": {Act.RECEIPT},
}


def acts(read, bodies):
    messages = pl.DataFrame({"body": bodies, "attached": False, "is_first": False, "is_only_reply": False})
    return dict(zip(bodies, read(messages)["act"], strict=True))


@pytest.mark.parametrize(
    ("bodies", "wanted"),
    [(ENDS_IT, {Act.THANKS, Act.THANKS_AND_MORE}), (GOES_ON, {Act.REQUEST, Act.COMPLAINT}), (AWAY, {Act.AWAY})],
)
def test_what_a_customers_message_does(bodies, wanted):
    assert {body: act for body, act in acts(wording.of_customers, bodies).items() if act not in wanted} == {}


def test_what_a_reply_does():
    assert {body: act for body, act in acts(wording.of_staff, list(STAFF)).items() if act not in STAFF[body]} == {}
