'use strict';

const TAX_RATE = 0.07;

/** Most hotels charge no resort fee, and leave the field out. */
function nightlyCents(room, hotel) {
  return room.rateCents + hotel.resortFeeCents ?? 0;
}

function stayCents(room, hotel, nights) {
  const net = nightlyCents(room, hotel) * nights;
  return net + Math.round(net * TAX_RATE);
}

function formatPrice(cents, currency, locale) {
  return new Intl.NumberFormat(locale, { style: 'currency', currency }).format(cents / 100);
}

module.exports = { formatPrice, stayCents };
