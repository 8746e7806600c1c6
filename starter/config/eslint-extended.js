const { builtinRules } = require('eslint/use-at-your-own-risk');
const security = require('eslint-plugin-security');
const recommended = require('./eslint-recommended');

const problems = [...builtinRules].filter(([, { meta }]) => meta.type === 'problem' && !meta.deprecated);

module.exports = [
  ...recommended,
  security.configs.recommended,
  { rules: Object.fromEntries(problems.map(([name]) => [name, 'error'])) },
];
