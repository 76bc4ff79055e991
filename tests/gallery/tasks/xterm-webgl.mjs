import { WebglAddon } from "@xterm/addon-webgl";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";

const terminal = new Terminal({ fontSize: 20 });
terminal.open(document.querySelector("main"));
terminal.loadAddon(new WebglAddon());
terminal.write("$ make check\r\nAll 4372 tests have passed\r\n", () => (window.isWritten = true));
