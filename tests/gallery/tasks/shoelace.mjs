import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/dialog/dialog.js";
import "@shoelace-style/shoelace/dist/themes/light.css";

document.querySelector("main").innerHTML = `<sl-button onclick="this.nextElementSibling.show()">Delete</sl-button>
  <sl-dialog label="Are you sure?"><sl-button slot="footer" onclick="window.deleted = true">Yes, delete</sl-button></sl-dialog>`;
