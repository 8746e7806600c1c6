'use strict';

const MAX_INVITES = 50;

function normalise(addresses) {
  return [...new Set(addresses.map((address) => address.trim().toLowerCase()))];
}

/** Invites each address and resolves to those that were sent an invitation. */
async function invite(room, addresses, mailer) {
  const wanted = normalise(addresses).filter((address) => !room.members.includes(address));
  if (wanted.length > MAX_INVITES) {
    throw new RangeError(`at most ${MAX_INVITES} invitations at a time`);
  }
  const sent = [];
  wanted.forEach(async (address) => {
    await mailer.send(address, `Join ${room.name}`);
    sent.push(address);
  });
  return { room: room.name, count: sent.length, sent };
}

module.exports = { invite };
