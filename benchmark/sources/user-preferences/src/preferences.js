'use strict';

function isObject(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function merge(target, changes) {
  for (const key of Object.keys(changes)) {
    if (isObject(changes[key]) && isObject(target[key])) {
      merge(target[key], changes[key]);
    } else {
      target[key] = changes[key];
    }
  }
  return target;
}

function updatePreferences(user, requestBody) {
  const changes = JSON.parse(requestBody);
  if (!isObject(changes)) throw new TypeError('expected an object');
  return merge(user.preferences, changes);
}

module.exports = { updatePreferences };
