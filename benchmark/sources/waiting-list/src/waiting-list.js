'use strict';

function join(list, guest) {
  if (!list.some((other) => other.id === guest.id)) list.push(guest);
  return list.findIndex((other) => other.id === guest.id) + 1;
}

/** Called for each cancellation as it comes in. */
async function offerTable(list, table, messenger) {
  const index = list.findIndex((guest) => guest.seats <= table.seats);
  if (index === -1) return null;
  const guest = list[index];
  await messenger.offer(guest, table);
  list.splice(index, 1);
  return guest;
}

module.exports = { join, offerTable };
