# Cue words, separated by commas. Letter case and accents do not matter.
# Mail mixes languages, so the cues of all languages in the settings apply to every text.

# Words that say what the value beside them is, by the token that the value gets.
labels:
  ORDER: order, orders, purchase, purchase order, po
  TRACKING: tracking, shipment, parcel, package, waybill, awb, consignment
  ACCOUNT: >-
    account, accounts, acct, a/c, customer, client, member, membership, subscriber, subscription, loyalty, frequent flyer,
    policy, loan, employee, patient, student, user
  ID: >-
    invoice, invoices, receipt, ticket, tickets, case, claim, booking, bookings, reservation, reservations, confirmation,
    locator, pnr, transaction, rma, gift card, record, contract, agreement, certificate, complaint, application, permit,
    prescription, identifier, uuid
  GOVERNMENT_ID: >-
    ssn, social security, social insurance, national insurance, national id, id card, passport, licence, license, tax,
    vat, nhs, medicare
  BANK: iban, bic, swift, routing, sort code, bsb, bank account, checking account, savings account, wallet
  CARD: card, visa, mastercard, amex, last four, last 4, ending, ends
  DEVICE: serial, s/n, sn, imei, vin, plate, reg, rego, registration, mac address
  PHONE: >-
    phone, telephone, tel, ph, mobile, mob, cell, fax, pager, landline, whatsapp, call, ring, dial, ext, extension, direct
  EMAIL: email, e-mail, email address, e-mail address
  IP: ip, ip address
  USERNAME: >-
    username, user name, user id, userid, login, log in as, logged in as, sign in as, signed in as, screen name,
    display name, handle, nickname, gamertag, gamer tag
  SECRET: >-
    password, passphrase, passcode, passwd, pwd, pw, pin, otp, cvv, cvc, secret, token, bearer, combination, api key,
    access key, licence key, license key, product key, recovery key, security answer, security question, secret answer,
    memorable word, maiden name, security code, verification code, one-time code, login code, access code, reset code,
    backup code, recovery code, activation code, door code, gate code, alarm code, entry code, lock code, padlock,
    key safe, lockbox, wifi key, wi-fi key, wpa key, network key
  BIRTH_DATE: born, birth, birthday, birthdate, dob, d.o.b
  ADDRESS: address, zip, zipcode, zip code, postcode, post code, postal code, pin code, pincode
  # The value is public, and stays.
  FACT: >-
    error, errors, errno, err, exception, fault, status, exit, sku, model, part, item, product, version, versions, firmware,
    build, revision, release, commit, promo, coupon, discount, flight, flights, train, route, seat, gate, form, plan,
    tariff, size, reading, port
  BARCODE: isbn, ean, upc, barcode

# These say it only as the name of a field, in a form or in JSON.
fields:
  PERSON: >-
    first name, last name, full name, given name, family name, middle name, surname, forename, firstname, lastname,
    legal name, name on card, cardholder, account holder, next of kin
  PARTY: >-
    name, contact, recipient, buyer, owner, holder, requester, agent, assignee, author, sender, person, guest, passenger,
    driver, payer, payee, beneficiary, manager, by, signer, spouse, ship to, bill to, shipping, billing
  ADDRESS: >-
    street, city, town, suburb, district, county, address line, line, house, building, apartment, flat, latitude,
    longitude, lat, lng, lon, coordinates
  SECRET: pass
  CARD: pan, expiry
  DEVICE: udid, device id, fingerprint
  PHONE: msisdn
  FILE: filename, file name, attachment, attachments
  ORG: employer, company, organisation, organization
  FACT: tier, brand, make, colour, color, category, variant, carrier, tool, feature, service, currency, country, state, region

# After any noun these make a label: `meter number`.
numbering: number, numbers, no, nos, num, nr, nbr, id, ids, ref, reference
# These may stand between a label and its value.
fillers: >-
  is, was, are, were, be, s, of, as, to, and, or, my, the, it, me, us, on, at, in, with, which, code, file, new, now, set,
  changed, has, been, should, digits, date, details
articles: the, a, an, my, your, our, this, these, their, two, three, both, another, new
subjects: i, you, he, she, it, we, they
digits: zero, oh, one, two, three, four, five, six, seven, eight, nine, double
units: >-
  second, seconds, sec, minute, minutes, min, mins, hour, hours, hr, hrs, day, days, business days, working days, week,
  weeks, month, months, year, years, miles, points, units, items, pieces, pcs, bytes, bits, times, percent, ms, µs, ns, hz,
  khz, mhz, ghz, kb, mb, gb, tb, kbps, mbps, gbps, db, dbm, g, kg, lb, lbs, oz, ml, l, mm, cm, m, km, ft, w, kw, kwh, mah, v,
  rpm, px

titles: mr, mrs, ms, miss, mx, dr, prof, professor, sir, madam, dame, rev
introductions: >-
  name is, name was, name's, my name, name, myself, named, called, call me, this is, i am, i'm, im, it's, signed, c/o,
  on behalf of, spoke to, spoke with, talked to, speaking to, speaking with, chatted with
relations: >-
  partner, wife, husband, son, daughter, mother, father, mom, mum, dad, sister, brother, aunt, uncle, cousin, niece, nephew,
  grandson, granddaughter, grandmother, grandfather, friend, boyfriend, girlfriend, fiance, fiancee, colleague, coworker,
  boss, neighbour, neighbor, flatmate, housemate, roommate, carer, landlord, tenant
particles: van, von, der, den, de, del, della, di, da, dos, du, la, le, bin, binti, ibn, al, el, ter, ten, st, mc, mac
never_names: >-
  monday, tuesday, wednesday, thursday, friday, saturday, sunday, mon, tue, tues, wed, thu, thur, thurs, fri, sat, january,
  february, march, july, september, october, november, december, feb, apr, jul, aug, sep, sept, oct, nov, dec, jr, sr, ii,
  iii, phd, esq, am, pm, cc, bcc, re, fw, fwd, ps, fyi, asap, btw, lol, ok, okay, hi, hello, hey, dear, thanks, thank,
  thx, regards, cheers, sincerely, please, pls, plz, sent, subject, date, from, to, via, mailto, http, https, www, com, email,
  mail, tel, fax, phone, ext, wrote, writes, all, everyone, everybody, guys, folks, there, sirs, gmt, utc, null, nan, none,
  yes, no, yeah, bye
# Words that make a display name or a mailbox a team's, not a person's.
teams: >-
  support, team, help, helpdesk, service, care, customer, customers, sales, billing, info, admin, administrator, noreply,
  reply, notifications, notification, newsletter, list, lists, users, user, mailer, daemon, postmaster, office, desk, shop,
  store, orders, returns, contact, accounts, accounting, department, dept, staff, announcements, recipients, undisclosed,
  mailing, bounces, request, hello, feedback, privacy, legal, security, community, forum, news
organisations: >-
  inc, ltd, llc, llp, plc, corp, corporation, company, pty, pvt, limited, group, holdings, partners, associates, university,
  institute, college, school, laboratory, laboratories, labs, lab, bank, hospital, clinic, foundation, agency, technologies,
  technology, systems, solutions, industries, consulting, services, enterprises, international, communications, networks,
  studio, studios, association
jobs: >-
  manager, director, engineer, engineering, president, officer, analyst, assistant, associate, specialist, consultant,
  counsel, coordinator, developer, scientist, researcher, student, lecturer, founder, owner, chief, ceo, cto, cfo, coo, vp,
  senior, executive, representative, secretary, architect, designer, supervisor, agent, attorney, technician, intern,
  accountant, advisor, editor, teacher, nurse

# Words that end a street's name, and those that do so only sometimes.
streets: street, st, road, rd, avenue, ave, boulevard, blvd, lane, ln, parkway, pkwy, highway, hwy, terrace, crescent, nagar, marg
maybe_streets: >-
  drive, dr, way, court, ct, place, pl, square, sq, circle, close, row, walk, trail, loop, park, gardens, grove, hill,
  heights, mews, quay, wharf, plaza, parade, rise, green, view, cross
corners: the corner of
dwellings: apt, apartment, suite, ste, flat, unit, floor, block, building, house, cottage, plot, po box, p.o. box, box

# Subjects that can identify or hurt someone with every name gone. A final * stands for any ending.
sensitive:
  health: >-
    cancer, diagnos*, surgery, hospitalised, hospitalized, in hospital, in the hospital, disability, wheelchair, pregnan*,
    chemo*, medication, prescription, depression, anxiety, therapy, illness, dementia, allerg*, diabet*, mental health
  bereavement: passed away, died, death of, death certificate, funeral, deceased, widow*, late husband, late wife, late mother, late father, bereave*
  money trouble: >-
    bankrupt*, can't afford, cannot afford, lost my job, unemployed, laid off, evict*, foreclos*, in debt, debt collect*,
    hardship, homeless, insolven*
  children: my son, my daughter, my child*, my kid*, my baby, my toddler, my grandson, my granddaughter, underage, a minor
