'use strict';

function keyOf(request) {
  const [scheme, key] = (request.headers.authorization ?? '').split(' ');
  return scheme === 'Bearer' && key ? key : null;
}

async function isActive(key, keys) {
  const record = await keys.find(key);
  return Boolean(record) && !record.revoked;
}

function requireKey(keys, next) {
  return async (request) => {
    const key = keyOf(request);
    if (key === null || !isActive(key, keys)) return { status: 401 };
    return next(request);
  };
}

module.exports = { requireKey };
