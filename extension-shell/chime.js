// Two soft notes. This script is in the offscreen page, or in Firefox's event page.

/** In hertz: rising when a task has ended, and level when it waits for the person. */
const CHIMES = { finished: [659, 880], needs_person: [587, 587] };
const NOTE_GAP_S = 0.16;
const NOTE_S = 0.5;

/** @param {keyof typeof CHIMES} occasion */
function playChime(occasion) {
  const audio = new AudioContext();
  CHIMES[occasion].forEach((frequency, index) => {
    const start = audio.currentTime + index * NOTE_GAP_S;
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0 })];
    volume.gain.setTargetAtTime(0.2, start, 0.005).setTargetAtTime(0, start + 0.03, NOTE_S / 6);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + NOTE_S);
  });
  setTimeout(() => audio.close(), 3000 * NOTE_S);
}

Object.assign(globalThis, { playChime });

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  if (Object.hasOwn(CHIMES, message?.chime) && !sender.tab) respond(playChime(message.chime));
});
