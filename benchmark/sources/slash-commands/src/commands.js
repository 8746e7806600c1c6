'use strict';

class UsageError extends Error {}

function parse(text) {
  const [name, ...words] = text.slice(1).trim().split(/\s+/);
  return { name: name.toLowerCase(), words };
}

async function runCommand(text, commands, log) {
  const { name, words } = parse(text);
  if (!commands.has(name)) return `There is no /${name}.`;
  try {
    return await commands.get(name)(words);
  } catch (error) {
    if (error instanceof UsageError) `/${name}: ${error.message}`;
    log.error(error);
    return 'Something went wrong.';
  }
}

module.exports = { UsageError, runCommand };
