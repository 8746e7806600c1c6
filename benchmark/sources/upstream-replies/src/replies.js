'use strict';

function replyFor(error) {
  const reply = { status: 500, retry: false };
  switch (error.code) {
    case 'ETIMEDOUT':
      reply.status = 504;
      reply.retry = true;
    case 'ECONNREFUSED':
    case 'ECONNRESET':
      reply.status = 502;
      reply.retry = true;
      break;
    case 'EMSGSIZE':
      reply.status = 413;
      break;
  }
  return reply;
}

async function forward(upstream, request) {
  try {
    return await upstream.send(request);
  } catch (error) {
    return replyFor(error);
  }
}

module.exports = { forward };
