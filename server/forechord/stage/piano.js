// An on-screen keyboard with a quiet tone of its own, laid over the computer's keys as DAWs do.

const LOWEST = 48;
const HIGHEST = 76;
const FIRST_LETTERED = 60;
const LETTERS = "AWSEDFTGYHUJKOLP";
const BASS_LETTERS = { Z: 48, X: 50, C: 52, V: 53, B: 55, N: 57, M: 59 };
const pitches = { ...BASS_LETTERS, ...Object.fromEntries([...LETTERS].map((letter, at) => [letter, FIRST_LETTERED + at])) };
let audio;

function tone(pitch) {
  audio ??= new AudioContext();
  const oscillator = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** ((pitch - 69) / 12) });
  const level = new GainNode(audio, { gain: 0 });
  oscillator.connect(level).connect(audio.destination);
  level.gain.setTargetAtTime(0.08, audio.currentTime, 0.005);
  oscillator.start();
  return () => {
    level.gain.setTargetAtTime(0, audio.currentTime, 0.04);
    oscillator.stop(audio.currentTime + 0.4);
  };
}

export function buildPiano(container, play) {
  const keys = new Map();
  const sounding = new Map();

  function set(pitch, down) {
    if (down === sounding.has(pitch)) return;
    play(pitch, down);
    keys.get(pitch).classList.toggle("down", down);
    if (down) sounding.set(pitch, tone(pitch));
    else {
      sounding.get(pitch)();
      sounding.delete(pitch);
    }
  }

  for (let pitch = LOWEST; pitch <= HIGHEST; pitch++) {
    const key = document.createElement("div");
    key.className = [1, 3, 6, 8, 10].includes(pitch % 12) ? "black" : "";
    key.dataset.pitch = pitch;
    key.textContent = Object.keys(pitches).find((letter) => pitches[letter] === pitch) ?? "";
    // A mouse has one finger, so Shift keeps the notes down.
    key.addEventListener("pointerdown", () => set(pitch, true));
    for (const name of ["pointerup", "pointerleave", "pointercancel"]) {
      key.addEventListener(name, (event) => {
        if (!event.shiftKey && (name !== "pointerleave" || event.buttons)) set(pitch, false);
      });
    }
    keys.set(pitch, key);
    container.append(key);
  }

  const releaseAll = () => [...sounding.keys()].forEach((pitch) => set(pitch, false));
  const pitchOf = (event) => pitches[event.code.replace("Key", "")];
  addEventListener("keydown", (event) => {
    if (pitchOf(event) && !event.metaKey && !event.ctrlKey && !event.altKey) set(pitchOf(event), true);
  });
  addEventListener("keyup", (event) => {
    if (event.key === "Shift") releaseAll();
    else if (pitchOf(event)) set(pitchOf(event), false);
  });
  addEventListener("blur", releaseAll);
}
