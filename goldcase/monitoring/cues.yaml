# Kinds of phrase that the network of meaning.py hears of, as regular expressions that match whole words, one or more a
# line. After any change, fit the network again with training/fit_acts.py.
# Letter case and accents are ignored. Every language is tried on every message, since short ones cannot be told apart.

# What customers write

thanks:
  en: thanks?|thank ?(?:you|u)|thx|thanx|tks|ty|cheers|appreciate\w*|grateful|kudos|obliged
  de: danke\w*|dank|dankbar|bedanke\w*
  fr: merci|remerci\w*
  es: gracias|agradec\w*|agradezco
  other: grazie|obrigad[oa]|bedankt|tack|takk|kiitos|dziękuję
thanks_for:
  en: '(?:thanks|thank you)(?: \w+){0,3}? for'
  de: 'danke?(?: \w+){0,2}? für'
  fr: 'merci(?: \w+){0,2}? (?:pour|d''avoir)'
  es: gracias por
assent:
  en: |
    ok|okay|alright|all right|got it|understood|noted|i see|makes sense|sounds good|will do
    (?:will|ll) (?:try|give it|check|wait)|great|perfect|awesome|brilliant|excellent|wonderful|fantastic|amazing
    lovely|cool|fine|nice|helpful|bye|goodbye|you too|(?:good|nice|great) (?:day|weekend)
  de: alles klar|verstanden|in ordnung|super|prima|perfekt|klasse|toll|passt|wunderbar
  fr: d'accord|parfait|entendu|(?:bien|c'est) noté|très bien|bien reçu|génial|impeccable|bonne journée
  es: de acuerdo|perfecto|entendido|genial|estupendo|excelente|muy bien|muy amable|vale
outcome:
  en: work(?:s|ed|ing)?|(?:re)?solved|fix(?:ed|es)?|sorted|help(?:s|ed)?|arrived?|received?|answer(?:s|ed)?
  de: funktioniert|geklappt|klappt|gelöst|erledigt|geholfen|angekommen|erhalten
  fr: fonctionne|marche|résolu|réglé|reçu|arrivée?
  es: funcion[aoó]|resuelto|solucionado|llegado|llegó|recibido
settled:
  en: |
    (?:that|it|this|everything|all)(?: \w+)? (?:work(?:s|ed)|fixed|solved|helped|did (?:it|the trick))
    work(?:s|ed|ing) (?:now|again|fine|great|well|perfectly|like a charm)|(?:now|is|it's|got it) working
    (?:re)?solved|(?:all|is|it's|now) (?:sorted|fixed|good|set|clear)|(?:i|we)(?: have|'ve)? (?:fixed|figured)
    answers my question|(?:problem|issue|error) (?:is|has) gone|^(?:works|fixed)|can (?:\w+ ){1,3}(?:now|again)|could (?:\w+ ){1,3}again
  de: |
    (?:es|das|alles|jetzt|nun) (?:funktioniert|klappt|geht)
    (?:funktioniert|klappt|geht) (?:\w+ )?(?:jetzt|wieder|nun)|hat (?:\w+ )?(?:geklappt|funktioniert|geholfen)
    gelöst|erledigt|behoben
  fr: '(?:ça|cela|tout)(?: a)? (?:march|fonctionn)\w+|résolu|réglé|c''est bon|rentré dans l''ordre'
  es: '(?:ya|ahora|todo)(?: sí| me)? funciona|funcionó|ha funcionado|resuelto|solucionado|todo (?:bien|en orden)'
hedge:
  en: hop(?:e|ing|efully)|thought|said|told|claim\w*|marked|why|until|when|once|whether|should|supposed|get this|wish
  de: hoffe\w*|dachte|gesagt|angeblich|warum|sollte|wann
  fr: espère|pensais|dit|pourquoi|quand|devrait
  es: espero|pensé|pensaba|dij\w+|por qué|cuándo|debería
explaining:
  en: |
    (?:problem|issue|cause|reason) was|turn(?:s|ed) out|my (?:own )?(?:fault|mistake|bad)
    (?:did not|didn't) (?:know|realise|realize) that|(?:i|we)(?:'ll| will) [^.!?]*(?:if|again)
  de: es lag (?:an|am)|mein fehler|wusste ich nicht|melde mich,? (?:falls|wenn)
  fr: le problème (?:était|venait)|ma faute|je ne savais pas
  es: el problema era|culpa mía|no lo sabía
command:
  en: |
    (?:(?:re)?send|cancel|refund|change|call|give|tell|stop|remove|delete|update|replace|ship) (?:me|my|it|the|this|a)
    (?:why|where|when|what) (?:is|are|was|has|have|do|does|did|will|about)
  de: (?:schicken|senden|stornieren|erstatten|kündigen|ändern|rufen) sie|warum|wo|wann
  fr: \w{3,}ez|pourquoi|quand
  es: envíe\w*|cancel[ae]n?|devuelva\w*|cambie\w*|dónde|cuándo
nothing_more:
  en: |
    (?:no|not a) (?:problem|worries|rush|need)|no,? thanks?|no (?:more|further|other) \w+
    nothing (?:else|more|further)|never ?mind|can(?:'t|not) thank|(?:could not|couldn't) be (?:happier|better)
    (?:can't|cannot) wait|(?:do not|don't) need (?:any\w*|further|more)(?: \w+)?|no longer (?:hav\w+|an?|see\w*) [\w ]*
    (?:please|you can|you may|can you|could you|feel free to)(?: \w+){0,3}? (?:close|disregard|ignore) (?:it|(?:this|the|my) (?:ticket|case|request|issue|thread|message))\??
    please close\.|that(?:'s| is| was| will be|'ll be) (?:all|it|everything)
    (?:all|what|everything) i (?:need|want)(?:ed)?|(?:want(?:ed)?|like) to (?:say )?thanks?
    thanks?(?: you)?(?: \w+)? again|without (?:any |a )?(?:problem|issue|error)s?
  de: |
    kein problem|keine (?:weiteren )?fragen|nein,? danke|(?:das )?(?:war|wäre) alles
    (?:können|kann|bitte)[^.?!]{0,30}(?:ticket|anfrage|fall) (?:\w+ )?(?:schließen|geschlossen)
    möchte mich[^.?!]{0,30}bedanken
  fr: |
    pas de (?:problème|souci)s?|non,? merci|(?:n'ai )?(?:pas|plus) (?:d'autres? |de )questions?
    (?:c'est|ce sera) tout|(?:pouvez|merci de) (?:fermer|clore|clôturer)
    (?:voudrais|voulais|souhaite) vous remercier
  es: |
    no hay problema|sin problemas?|no,? gracias|nada más|no (?:tengo|necesito) (?:más \w+|nada)
    eso (?:es|era) todo|pueden? cerrar
request:
  en: |
    please|pls|plz|(?:can|could|would|will) you|(?:can|could|should|do) (?:i|we)
    (?:i|we)(?: also| still| just| now)?(?: want| need|'d like| would like)|let me know|wondering
    (?:another|one more|a|follow-up) question|one more thing|in advance
    (?:how|when|where|why) (?:do|does|is|can|will|long)|is there
  de: |
    bitte|(?:können|könnten|würden|kannst) (?:sie|du)|ich (?:möchte|brauche|benötige)
    (?:möchte|brauche|benötige) ich|noch eine frage|im voraus
  fr: |
    s'il (?:vous|te) plaît|svp|pou(?:v|rri)ez[- ]vous
    merci de (?:me|nous|bien vouloir|faire|m'(?:en|in|ex|ad|ap)\w+|\w+[ei]r)
    je (?:voudrais|souhaite|veux)|j'aimerais|j'ai (?:\w+ )?besoin|autre question|(?:d'|par )avance
  es: |
    por favor|(?:podría|puede)[ns]? (?:\w+ )?\w+[aei]r(?:me)?|necesito|quisiera|quiero|me gustaría
    otra (?:pregunta|duda)|de antemano
trouble:
  en: |
    still|unfortunately|same (?:issue|problem|error|thing|result)|persists?|wrong|incorrect|no luck|for nothing
    unacceptable|not (?:right|correct|true|what)
  de: immer noch|noch immer|weiterhin|nach wie vor|leider|falsch\w*|stimmt nicht
  fr: toujours (?:pas|rien|le même|la même|en)|malheureusement|même (?:problème|erreur)|persiste|faux|mauvaise?
  es: todavía|aún|sig(?:ue|o)|mismo (?:problema|error)|lamentablemente|incorrect[oa]|equivocad[oa]
fault:
  en: broken?|damaged|cracked|missing|fails?|failed|errors?|crash\w*|twice|stopped|stuck|problems?|issues?|again|is back
  de: kaputt|defekt|beschädigt|fehlt|fehler\w*|doppelt|problem\w*|wieder
  fr: cassée?|endommagée?|manque|erreur|deux fois|problèmes?|toujours|encore
  es: rot[oa]|dañad[oa]|falta|falla|dos veces|problemas?|otra vez
negation:
  en: no|not|never|nothing|none|cannot|unable|\w+n't|(?:do|does|did|is|has|have|ca|wo)nt
  de: nicht|nichts|kein\w*|nie
  fr: pas|rien|jamais|aucune?
  es: nunca|nada|ningun[oa]?|tampoco
  other: non|não|niet|inte|ikke
contrast:
  en: but|however|although|though|except
  de: aber|allerdings|jedoch|trotzdem
  fr: mais|cependant|par contre|toutefois|pourtant
  es: pero|sin embargo|aunque
adding:
  en: also|actually|as well|additionally|by the way|btw
  de: außerdem|übrigens|noch eine[n]?
  fr: aussi|également|par ailleurs
  es: también|además|por cierto
away:
  en: |
    out of (?:the )?office|auto(?:matic|mated)?[ -]?(?:reply|response)
    (?:i am|i'm|will be) (?:currently )?(?:away|on (?:\w+ )?(?:leave|holiday|vacation))[^?]*(?:return|back|access|urgent)\w*
  de: abwesenheitsnotiz|automatische antwort|nicht im büro|außer haus|(?:bin|ich) [^.?]{0,40}abwesend
  fr: réponse automatique|(?:suis|serai|actuellement) (?:absente?|en congés?)|absente? du bureau
  es: respuesta automática|fuera de (?:la )?oficina|(?:estoy|estaré) ausente
said_before:
  en: |
    (?:as|like) i (?:\w+ )?(?:said|wrote|mentioned|told|stated|explained)
    i(?: have|'ve)? already (?:said|told|gave|given|sent|provided|mentioned|explained|asked)
    in my (?:first|last|previous|earlier|original) (?:e-?mail|message)|(?:second|third) time
  de: |
    wie (?:ich )?(?:bereits|schon) (?:\w+ )?(?:gesagt|geschrieben|erwähnt|mitgeteilt|schrieb)
    (?:bereits|schon) (?:mitgeteilt|angegeben|genannt)|zum (?:zweiten|dritten) mal
  fr: comme (?:je (?:vous )?l'ai|déjà) (?:déjà )?(?:dit|indiqué|écrit)|déjà (?:donné|indiqué|envoyé|fourni)
  es: como (?:ya )?(?:les? )?(?:dije|indiqué|comenté|mencioné)|ya (?:les? |se lo )(?:dije|di|envié|indiqué)
comes_back:  # in a new ticket
  en: |
    still|again|follow(?:ing)?[ -]up|(?:wrote|contacted|emailed) (?:to )?you|you (?:said|told|promised)
    your (?:reply|answer)
  de: immer noch|noch immer|weiterhin|erneut|ihre antwort
  fr: toujours pas|à nouveau|relance|votre réponse
  es: todavía no|aún no|sigue sin|sigo sin|de nuevo|otra vez|su respuesta

# What staff write

condition:
  en: if|should you|in case|feel free|don't hesitate|do not hesitate
  de: falls|wenn|sollten sie
  fr: si|n'hésitez
  es: no dude
receipt:
  en: (?:(?:we|i)(?:'ve| have)? (?:received|got) your (?:\w+ )?(?:request|message|e-?mail|[ei]nquiry|ticket)|your (?:\w+ )?(?:request|message|e-?mail|[ei]nquiry|ticket)[^.]{0,20} (?:has been|was) (?:received|created|logged))
  de: ihre (?:anfrage|nachricht|e-mail)[^.]{0,30} (?:erhalten|eingegangen)
  fr: (?:bien )?reçu votre (?:demande|message)|votre demande[^.]{0,20} a (?:bien )?été (?:reçue|enregistrée)
  es: (?:hemos recibido|recibimos) [st]u (?:solicitud|mensaje|consulta|correo)
will_answer:
  en: |
    get back to you|be in touch
    will (?:\w+ )?(?:reply|respond|answer|contact|review|follow up|reach out|take (?:it )?over|take it from|look into|be with you|help|assist)
    being reviewed|as soon as|shortly
  de: melde[nt]|kümmert sich|übernimmt|in kürze|schnellstmöglich
  fr: (?:répond|reviend|(?:re)?contacte)r(?:a|ons)|va (?:vous )?(?:répondre|recontacter|prendre)|meilleurs délais
  es: responder(?:á|emos)|(?:pondrá|pondremos) en contacto|contactará|lo antes posible
passing:
  en: |
    pass(?:ed|ing)?|hand(?:ed|ing)?|forward(?:ed|ing)?|transferr?(?:ed|ing)?|connect(?:ed|ing)? you
    rout(?:ed|ing)|assign(?:ed|ing)|refer(?:red|ring)|loop(?:ed|ing)? in|bring(?:ing)? in|asked
  de: weiter(?:geleitet|gegeben)?|leite|übergebe\w*|verbinde
  fr: transm(?:ets|is|ise|ettre)|transf[eè]r\w+|passe
  es: pas[oé]|pasado|deriv\w+|transf(?:iero|erido)|remit\w+|traslad\w+|reenv\w+
person:
  en: |
    colleagues?|humans?|(?:a|real) person|specialists?|manager|supervisor|teammate|team member
    (?:member of|someone (?:from|on|in)) (?:our|the|my)|(?:one of our|live|senior) agents?
  de: kolleg(?:e|en|in)|mitarbeiter\w*|spezialist\w*|sachbearbeiter\w*
  fr: collègues?|conseill(?:er|ère)|humain|spécialiste|responsable
  es: compañer[oa]|colega|agente|una persona|especialista
team:
  en: team|department|staff|support
  de: \w*team|\w*abteilung
  fr: équipe|service
  es: equipo|departamento
escalating:
  en: escalat(?:e|ed|ing|ion)|hand(?:ing |ed )?-?(?:over|off)|needs (?:a )?human
  de: eskalier\w+
  fr: escalad\w+
  es: escalando
courtesy_question:
  en: |
    any ?thing (?:else|more|further)|something else|any (?:more|other|further)
    (?:does|did|will) (?:that|this|it) (?:help|work|answer|solve|fix|resolve|make)
    (?:was|is) (?:that|this) (?:helpful|all|ok)|how (?:did we do|would you rate)
  de: noch etwas|sonst noch|weitere fragen|(?:hilft|half) (?:ihnen )?das
  fr: autre chose|d'autres questions|cela vous aide
  es: algo más|otra (?:pregunta|duda)
asks_for_details:
  en: |
    please (?:send|give|provide|confirm|tell|share|attach|reply with)
    (?:i|we)(?:'ll| will| just)? need (?:your|to know)|let (?:me|us) know (?:your|which|what)
  de: (?:senden|schicken|nennen|teilen|bestätigen) sie (?:uns|mir|bitte)
  fr: (?:merci de|veuillez) (?:nous |me |m')?(?:envoyer|indiquer|communiquer|confirmer|fournir)
  es: envíenos|indíquenos|confírmenos|necesitamos (?:su|saber)
farewell:
  en: |
    (?:you're|you are|most|very) welcome|my pleasure
    (?:glad|happy|good|great|pleased) (?:to (?:hear|help)|it|that|we|i)|no problem|any ?time
    clos(?:e|ed|ing) (?:this|the|your) (?:ticket|case|request)|(?:as|now) (?:closed|solved|resolved)
    how (?:did we do|would you rate)|survey|(?:just )?checking (?:in|that)
  de: gern geschehen|sehr gerne?|freut (?:mich|uns)|keine ursache
  fr: de rien|avec plaisir|je vous en prie|ravie?
  es: de nada|un placer|(?:me|nos) alegra
putting_right:
  en: |
    correction|to correct|(?:was|were) (?:wrong|incorrect|not (?:right|correct)|a mistake)|actually|in fact
    (?:our|my|the) (?:mistake|confusion|mix-up)|(?:previous|earlier|last|automated) (?:reply|answer|message|e-?mail)
  de: korrektur|korrigieren|richtig ist|war (?:leider )?falsch|irrtum|(?:vorherige|letzte)n? (?:antwort|nachricht)
  fr: correction|rectifi\w+|en fait|notre erreur|(?:réponse|message) précédente?
  es: corrección|corregir|en realidad|nuestro error|(?:respuesta|mensaje) anterior
