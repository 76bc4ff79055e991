// Everything the harness starts registers its own ending here.
const endings = [];

export function onTeardown(end) {
  endings.push(end);
}

/** Ends things in the reverse of the order they started, all of them even if one fails. */
export async function teardown() {
  const failures = [];
  while (endings.length > 0) {
    try {
      await endings.pop()();
    } catch (failure) {
      failures.push(failure);
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, "teardown failed");
}

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => teardown().finally(() => process.exit(130)));
}
