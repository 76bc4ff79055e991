// Runs in the page's own world while `viewport` sets a place. The page gets that place, and the person is asked nothing.
(() => {
  const channel = /** @type {any} */ (window)[Symbol.for("tabreins.debugger")];
  if (!channel) return;
  if (channel.tellWatchers) return channel.tellWatchers();

  const ACCURACY_METRES = 10;
  const isSet = () => channel.place && channel.stance !== "gone";
  /** @type {Map<number, PositionCallback>} By numbers below zero, which the browser's own never are. */
  const watchers = new Map();
  let lastWatcher = 0;

  /** @param {PositionCallback} hear */
  function tell(hear) {
    const [latitude, longitude] = channel.place;
    const coords = { latitude, longitude, accuracy: ACCURACY_METRES, altitude: null, altitudeAccuracy: null, heading: null, speed: null };
    setTimeout(() => hear(/** @type {any} */ ({ coords, timestamp: Date.now() })));
  }
  channel.tellWatchers = () => watchers.forEach(tell);

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(args: any[]) => boolean} applies
   * @param {(args: any[]) => unknown} answer
   */
  function replace(owner, name, applies, answer) {
    owner[name] = new Proxy(owner[name], { apply: (own, self, args) => (applies(args) ? answer(args) : Reflect.apply(own, self, args)) });
  }
  replace(Geolocation.prototype, "getCurrentPosition", isSet, ([hear]) => tell(hear));
  replace(Geolocation.prototype, "watchPosition", isSet, ([hear]) => (tell(hear), watchers.set(--lastWatcher, hear), lastWatcher));
  replace(Geolocation.prototype, "clearWatch", ([id]) => id < 0, ([id]) => void watchers.delete(id));
  const granted = async () => Object.assign(new EventTarget(), { name: "geolocation", state: "granted" });
  replace(Permissions.prototype, "query", ([asked]) => asked?.name === "geolocation" && isSet(), granted);
})();
