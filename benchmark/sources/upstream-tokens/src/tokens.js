'use strict';

const MARGIN_MS = 30_000;

/** The provider accepts each refresh token once. */
function createTokenSource(provider, initial, now = Date.now) {
  let session = initial;

  async function accessToken() {
    if (session.expiresAt - MARGIN_MS <= now()) {
      session = await provider.refresh(session.refreshToken);
    }
    return session.accessToken;
  }

  async function authorise(headers) {
    return { ...headers, authorization: `Bearer ${await accessToken()}` };
  }

  return { accessToken, authorise };
}

module.exports = { createTokenSource };
