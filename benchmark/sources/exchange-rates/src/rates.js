'use strict';

/** Live exchange rates, or the last stored ones while the provider is down. */
class Rates {
  constructor(provider, stored, log) {
    this.provider = provider;
    this.stored = stored;
    this.log = log;
  }

  async rate(currency) {
    try {
      return this.provider.fetchRate(currency);
    } catch (error) {
      this.log.warn('using the stored rate', { currency, error });
      return this.stored.get(currency);
    }
  }

  async convert(cents, currency) {
    return Math.round(cents * (await this.rate(currency)));
  }
}

module.exports = { Rates };
