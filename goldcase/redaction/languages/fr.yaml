# See en.yaml for what each list means.
labels:
  ORDER: commande, commandes
  TRACKING: suivi, colis
  ACCOUNT: compte, abonné, adhérent
  ID: facture, dossier, contrat, sinistre, billet
  GOVERNMENT_ID: sécurité sociale, passeport, permis, fiscal
  BANK: rib
  CARD: carte
  DEVICE: série, immatriculation, immatriculé, immatriculée, plaque, compteur
  PHONE: téléphone, portable, joignable
  EMAIL: courriel, adresse mail, adresse e-mail
  USERNAME: identifiant, pseudo, utilisateur
  SECRET: mot de passe, code secret, code confidentiel, code de vérification, code d'accès, digicode, question secrète
  BIRTH_DATE: né le, née le, naissance
  ADDRESS: adresse, code postal
  FACT: erreur, modèle, article, vol, forfait, taille, relevé
fields:
  PERSON: prénom, nom de famille, nom complet
  PARTY: nom, destinataire, titulaire
  ADDRESS: rue, ville, commune
  ORG: société, entreprise, employeur
  FACT: couleur, marque, pays
numbering: numéro, n, référence
fillers: est, était, mon, ma, et, ou, le, au, de, par, terminant, finissant
articles: le, la, les, un, une, mon, ma, mes, votre, notre, ce, cette
digits: zéro, deux, trois, quatre, cinq, sept, huit, neuf
units: jour, jours, semaine, semaines, mois, ans, heures
titles: monsieur, madame, mme, mlle
introductions: je m'appelle, mon nom est, je suis, au nom de, de la part de
relations: mari, femme, épouse, époux, fils, fille, mère, père, soeur, frère, collègue, voisin, voisine, ami, amie
particles: d
never_names: lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche, bonjour, merci, cordialement, objet, mesdames, messieurs
teams: équipe, clientèle, assistance
organisations: sarl, sas, université
jobs: directeur, directrice, responsable, gérant, gérante
street_openers: rue, avenue, boulevard, bd, chemin, allée, impasse, quai
dwellings: appartement, appt, bâtiment, bât, étage, résidence, boîte postale, bp
sensitive:
  health: maladie, hôpital, enceinte
  bereavement: décédé*, décès
  money trouble: chômage, surendett*
  children: mon fils, ma fille, mon enfant
