// A rubric item should be one concrete idea that can be judged yes or no.

const VAGUE = /\b(helpful|polite|professional|friendly|nice|good|clear|appropriate|proper(ly)?|correct(ly)?|relevant|accurate|anything wrong|as needed)\b/i;
const TWO_IDEAS = /\w+ (and|as well as|and also|then|plus) \w+ \w+|;/i;
const WHOLE_REPLY = /^(hi|hello|dear)\b|\b(kind|best) regards|[.!?] \w.*[.!?]/i;

function rubricHint(text) {
  const words = text.trim().split(/\s+/).length;
  if (words > 25 || WHOLE_REPLY.test(text)) return "This looks like a whole reply. Name one fact or outcome; any wording of it should pass.";
  if (TWO_IDEAS.test(text)) return "This may be two ideas. Make each an item, so that each gets its own yes or no.";
  if (words <= 5 && VAGUE.test(text)) return "This is vague. What exactly would you look for in the reply?";
  return "";
}
