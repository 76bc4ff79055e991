// The refs that a session was given for this document, kept here because the page outlives the worker.

/** @import { Operations, SavedRef } from "../operations.js" */

/** @type {{ session: string, refs: SavedRef[] }} */
let refsOfSession = { session: "", refs: [] };

/** @type {Operations["saveRefs"]} */
export const saveRefs = ({ session, refs }) => {
  // Numbers only rise within a session, so lower ones are those of a new session of the same name.
  const goesOn = session === refsOfSession.session && refs[0][0] > (refsOfSession.refs.at(-1)?.[0] ?? 0);
  refsOfSession = { session, refs: goesOn ? refsOfSession.refs.concat(refs) : refs };
};

/** @type {Operations["savedRefs"]} */
export const savedRefs = ({ session }) => (session === refsOfSession.session ? refsOfSession.refs : []);
