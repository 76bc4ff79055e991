import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/dialog/dialog.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";
import "@shoelace-style/shoelace/dist/themes/light.css";

document.querySelector("main").innerHTML = `<form>
    <sl-input name="name" label="Name" value="Old name"></sl-input>
    <sl-select name="plan" label="Plan">
      <sl-option value="free">Free</sl-option><sl-option value="team">Team</sl-option>
    </sl-select>
    <sl-checkbox name="terms" value="agreed">I agree</sl-checkbox>
    <sl-switch name="alerts" value="wanted">Alerts</sl-switch>
    <sl-button type="submit">Save</sl-button>
  </form>
  <sl-button onclick="this.nextElementSibling.show()">Delete</sl-button>
  <sl-dialog label="Are you sure?"><sl-button slot="footer" onclick="window.deleted = true">Yes, delete</sl-button></sl-dialog>`;

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  window.submitted = Object.fromEntries(new FormData(event.target));
});
