# See en.yaml for what each list means.
labels:
  ORDER: pedido, pedidos, orden
  TRACKING: seguimiento, envío, guía
  ACCOUNT: cuenta, cliente, socio, póliza
  ID: factura, reserva, localizador, contrato, expediente, folio, incidencia
  GOVERNMENT_ID: dni, nie, nif, cédula, pasaporte
  CARD: tarjeta
  DEVICE: matrícula, placa, contador
  PHONE: teléfono, tfno, tlf, móvil, celular
  EMAIL: correo, correo electrónico
  USERNAME: usuario
  SECRET: contraseña, clave, código de verificación, código de acceso, código de seguridad, pregunta de seguridad
  BIRTH_DATE: nacido, nacida, nací, nació, nacimiento
  ADDRESS: dirección, domicilio, código postal, cp
  FACT: modelo, artículo, vuelo, tarifa, cupón, talla, lectura
fields:
  PERSON: apellido, apellidos, nombre completo
  PARTY: nombre, destinatario, titular
  ADDRESS: calle, ciudad, localidad, población, colonia
  ORG: empresa
  FACT: marca, país
numbering: número, núm, referencia
fillers: es, era, mi, y, o, el, de, en, con, terminada, terminado, termina, acaba, acabada
articles: el, la, los, las, un, una, mi, mis, su, nuestro, nuestra, este, esta
digits: cero, uno, dos, tres, cuatro, cinco, seis, siete, ocho, nueve
units: día, días, semana, semanas, mes, meses, años, horas, puntos
titles: señor, señora, señorita, sra, srta, doña
introductions: me llamo, mi nombre es, soy, a nombre de
relations: marido, esposo, esposa, mujer, hijo, hija, madre, padre, hermano, hermana, compañero, compañera, vecino, vecina, amigo, amiga
never_names: lunes, martes, miércoles, jueves, viernes, sábado, hola, saludos, gracias, asunto, señores
teams: soporte, equipo, atención, ventas
organisations: universidad, instituto
jobs: gerente, ingeniero, ingeniera, directora
street_openers: calle, c/, avenida, avda, av, carrer, carrera, carretera, camino, paseo
dwellings: piso, planta, puerta, portal, depto, apto, apartado
sensitive:
  health: enfermedad, embarazada
  bereavement: falleci*
  money trouble: desemplead*
  children: mi hijo, mi hija
