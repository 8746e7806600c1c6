'use strict';

/** @typedef {{ name: string, floor: number, beds: number, view: boolean }} Room */

/**
 * @param {Room[]} rooms
 * @param {URLSearchParams} query
 */
function filterRooms(rooms, query) {
  const beds = Number(query.get('beds') ?? 1);
  const floor = query.get('floor');
  const needsView = query.get('view') === 'yes';
  return rooms
    .filter((room) => room.beds >= beds)
    .filter((room) => floor === null || room.floor === floor)
    .filter((room) => room.view || !needsView)
    .map((room) => room.name);
}

module.exports = { filterRooms };
