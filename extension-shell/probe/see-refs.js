// The refs that a session was given for this document, kept here because the page outlives the worker.

/** @type {{ session: string, refs: [number, ...unknown[]][] }} */
let refsOfSession = { session: "", refs: [] };

/** @param {typeof refsOfSession} args */
methods.saveRefs = ({ session, refs }) => {
  // Numbers only rise within a session, so lower ones are those of a new session of the same name.
  const goesOn = session === refsOfSession.session && refs[0][0] > (refsOfSession.refs.at(-1)?.[0] ?? 0);
  refsOfSession = { session, refs: goesOn ? refsOfSession.refs.concat(refs) : refs };
};

/** @param {{ session: string }} args */
methods.savedRefs = ({ session }) => (session === refsOfSession.session ? refsOfSession.refs : []);
