import Quill from "quill";
import "quill/dist/quill.snow.css";

const main = document.querySelector("main");
main.innerHTML = "<h2>Old title</h2><p>Old <strong>bold</strong> text</p>";
window.quill = new Quill(main, { theme: "snow" });
window.content = () => window.quill.getText().replace(/\n$/, "");
