# See en.yaml for what each list means. A compound such as `Kundennummer` needs only its first part here.
labels:
  ORDER: bestellung, bestell, auftrag
  TRACKING: sendung, paket
  ACCOUNT: kunde, kundenkonto, konto, mitglied, versicherung, police
  ID: rechnung, buchung, reservierung, vertrag, vorgang, aktenzeichen, schaden
  GOVERNMENT_ID: steuer, personalausweis, ausweis, reisepass, führerschein
  BANK: blz, bankleitzahl
  CARD: karte, kreditkarte
  DEVICE: serie, kennzeichen, nummernschild, zähler
  PHONE: telefon, handy, mobil, festnetz, ruf, durchwahl
  USERNAME: benutzername, nutzername, benutzer
  SECRET: passwort, kennwort, geheimzahl, tan, bestätigungscode, sicherheitscode, zugangscode, türcode, sicherheitsfrage
  BIRTH_DATE: geboren, geb, geburtsdatum, geburtstag
  ADDRESS: adresse, anschrift, lieferadresse, rechnungsadresse, plz, postleitzahl
  FACT: fehler, fehlercode, fehlermeldung, modell, artikel, typ, tarif, flug, zug, rabattcode, aktionscode, zählerstand, größe
fields:
  PERSON: vorname, nachname, familienname
  PARTY: empfänger, inhaber, kontoinhaber, ansprechpartner
  ADDRESS: straße, ort, wohnort, stadt, hausnummer
  ORG: firma, arbeitgeber
  FACT: farbe, marke, land
numbering: nummer, kennung, referenz
fillers: ist, lautet, war, meine, mein, und, oder, mit, auf, am, unter, endet, endend, endziffern
articles: der, die, das, den, dem, ein, eine, einen, einem, einer, mein, meine, meinen, meinem, meiner, unser, unsere
digits: null, eins, zwei, zwo, drei, vier, fünf, sechs, sieben, acht, neun
units: tag, tage, tagen, werktage, werktagen, woche, wochen, monat, monate, monaten, jahre, jahren, stunden, minuten, stück, punkte, uhr
titles: herr, herrn, frau
introductions: mein name ist, ich heiße, ich bin, im auftrag von, hier ist
relations: mann, sohn, tochter, mutter, vater, schwester, bruder, kollege, kollegin, nachbar, nachbarin, freund, freundin
particles: zu
never_names: montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag, aw, wg, uhr, hallo, danke, mfg, betreff, kopie, damen, herren, auftrag
teams: kundenservice, kundendienst, kontakt, buchhaltung, vertrieb
organisations: gmbh, universität, institut
jobs: geschäftsführer, geschäftsführerin, leiter, leiterin
streets: straße, strasse, str, weg, gasse, allee, platz, damm, ufer
dwellings: wohnung, whg, postfach, stiege, etage
sensitive:
  health: krankenhaus, krankheit, schwanger*
  bereavement: verstorben*, beerdigung
  money trouble: arbeitslos, insolvenz
  children: mein sohn, meine tochter, mein kind, meinem sohn, meiner tochter
