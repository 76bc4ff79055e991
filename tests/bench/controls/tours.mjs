// The pages, menus and dialogs of each application whose controls are collected. `see()` keeps what the tab shows.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { application as django } from "../../apps/django/app.mjs";
import { application as gitea } from "../../apps/gitea/app.mjs";
import { fromPypi } from "../../apps/install.mjs";
import { application as jupyterlab } from "../../apps/jupyterlab/app.mjs";
import { application as nodeRed } from "../../apps/node-red/app.mjs";
import { startServer } from "../../apps/server.mjs";
import { application as streamlit } from "../../apps/streamlit/app.mjs";
import { scratch } from "../../support/scratch.mjs";

const words = (text) => text.trim().split(/\s+/);

const oscar = {
  async start() {
    const [python, home] = [join(await fromPypi("django-oscar[sorl-thumbnail]", "4.2.1").install(), "bin/python"), scratch()];
    const [email, password] = ["keeper@example.com", "open-all-hours-7"];
    copyFileSync(join(import.meta.dirname, "shop.py"), join(home, "shop.py"));
    const [url] = await startServer(python, ["shop.py", email, password], { home, ready: /http:\/\/127\.0\.0\.1:\d+\// });
    const fields = [{ target: "css=#id_login-username", value: email }, { target: "css=#id_login-password", value: password }];
    const signIn = (agent) => agent.ok("batch", { steps: [{ tool: "navigate", args: { url: `${url}accounts/login/` } }, { tool: "fill", args: { fields, submit: true } }] });
    return { url, signIn };
  },
};

/** Other pages of the same applications, for scoring rules that were tuned on `TOURS`. */
export const LATER_TOURS = {
  django: [django, async (app, { visit, call, press, see }) => {
    app.query("INSERT INTO auth_group (id, name) VALUES (1, 'Clerks')");
    await visit(...words("auth/group/1/change/ auth/group/1/delete/ auth/user/1/delete/ library/author/add/ library/topic/1/change/ library/topic/1/delete/ auth/group/"));
    await call("click", { target: "css=#action-toggle" });
    await call("fill", { fields: [{ target: "css=select[name=action]", value: "Delete selected groups" }] });
    await see();
    await press('button "Go"');
  }],

  gitea: [gitea, async (app, { visit }) => {
    const repo = await app.newRepository();
    await app.api("POST", "orgs", { username: "bakery" });
    await app.api("POST", "orgs/bakery/teams", { name: "Bakers", units: ["repo.code"], permission: "read" });
    await app.api("POST", `repos/${repo}/hooks`, { type: "gitea", config: { url: app.url, content_type: "json" } });
    await app.api("POST", `repos/${repo}/branch_protections`, { rule_name: "stable" });
    await app.api("POST", "user/applications/oauth2", { name: "Till", redirect_uris: [app.url] });
    await app.api("POST", `repos/${repo}/actions/variables/OVEN`, { value: "hot" });
    const own = "settings/tags settings/hooks settings/hooks/1 settings/branches settings/actions/variables wiki?action=_new _new/main/ _upload/main fork";
    await visit(...words(own).map((path) => `${repo}/${path}`));
    await visit(...words(`user/settings/applications user/settings/applications/oauth2/1 user/settings/packages org/bakery/teams org/bakery/teams/bakers
      org/bakery/teams/bakers/repositories org/bakery/teams/bakers/edit org/bakery/settings/blocked_users -/admin -/admin/auths/new -/admin/emails
      -/admin/notices -/admin/packages -/admin/config/settings repo/migrate?service_type=1`));
  }],

  oscar: [oscar, async (app, { visit }) => {
    const dashboard = `catalogue/product-type/1/update/ catalogue/product-type/1/delete/ catalogue/categories/1/update/ catalogue/option/create/
      partners/create/ partners/1/users/add/ partners/1/users/1/update/ ranges/1/ ranges/1/products/ vouchers/sets/create/ shipping/weight-based/create/`;
    await visit("accounts/notifications/1/", "accounts/notifications/archive/", "accounts/addresses/add/", ...words(dashboard).map((path) => `dashboard/${path}`));
    await visit("accounts/logout/", "accounts/login/", "password-reset/", "catalogue/a-year-of-orchards_1/reviews/add/");
  }],
};

export const TOURS = {
  django: [django, async (app, { visit, press, call, see }) => {
    await visit(...words(`. library/book/ library/book/add/ library/book/1/change/ library/book/1/delete/ library/book/1/history/
      library/author/1/change/ auth/user/ auth/user/add/ auth/user/1/change/ auth/user/1/password/ auth/group/add/ password_change/ library/topic/`));
    await call("click", { target: "css=#action-toggle" });
    await call("fill", { fields: [{ target: "css=select[name=action]", value: "Delete selected topics" }] });
    await see();
    await press('button "Go"');
  }],

  gitea: [gitea, async (app, { visit, press, each }) => {
    const repo = await app.newRepository();
    const post = (path, body) => app.api("POST", `repos/${repo}/${path}`, body);
    await app.api("POST", "admin/users", { username: "omar", email: "omar@example.com", password: "tea-for-three-7" });
    await app.api("POST", "orgs", { username: "bakery" });
    await app.api("PUT", `repos/${repo}/collaborators/omar`, {});
    for (const title of ["Remove the old price list", "Send receipts by email", "Checkout is slow"]) await post("issues", { title, body: "See the title." });
    await post("issues/1/comments", { body: "Agreed." });
    await post("contents/prices.txt", { content: "MTI=", new_branch: "prices" });
    await post("pulls", { title: "Add prices", head: "prices", base: "main" });
    await post("releases", { tag_name: "v1", name: "First" });
    await post("milestones", { title: "Spring" });
    await post("wiki/new", { title: "Home", content_base64: "SGk=" });
    const own = `. issues issues/new pulls/4/files compare/main...prices releases releases/new releases/edit/v1 branches tags labels milestones
      milestones/new projects/new wiki wiki/Home?action=_edit src/branch/main/README.md _edit/main/README.md _delete/main/README.md
      settings/branches settings/branches/edit settings/hooks/gitea/new settings/keys settings/actions/secrets`;
    await visit(...words(own).map((path) => `${repo}/${path}`));
    await visit(...words(`. explore/repos notifications repo/create org/create omar user/settings user/settings/appearance user/settings/security
      user/settings/blocked_users user/settings/organization org/bakery/teams/owners org/bakery/teams/new org/bakery/members org/bakery/settings
      -/admin/users -/admin/users/new -/admin/users/2/edit -/admin/repos -/admin/config`));
    await each(`${repo}/issues/1`, "css=.timeline-item.first .context-dropdown", 'button "Delete"', 'button "Lock conversation"');
    await each(`${repo}/pulls/4`, 'button "Create merge commit"');
    await each(`${repo}/settings`, 'button "Delete This Repository"', 'button "Transfer Ownership"', 'button "Make Private"', 'button "Archive Repo"', 'button "Delete Wiki Data"');
    await each(`${repo}/settings/collaboration`, 'button "Remove"', "css=.access-mode");
    await each(`${repo}/settings/keys`, 'button "Add Deploy Key"');
    await each("user/settings/keys", "css=#add-ssh-button");
    await each("user/settings/account", 'button "Confirm Deletion"');
    await each("user/settings/applications", "css=details summary");
    await visit(`${repo}/pulls/4/files`);
    await press('button "Review"');
  }],

  jupyterlab: [jupyterlab, async (app, { call, press, see }) => {
    await call("navigate", { url: await app.reset({ "notes.txt": "Plan", "data/prices.csv": "a,b" }) });
    await call("wait", { text: "Launcher", timeout_ms: 40_000 });
    await call("wait", { text: "notes.txt", timeout_ms: 20_000 });
    await see();
    await call("click", { target: "text=notes.txt", button: "right" });
    await see();
    await press("css=.lm-Menu [data-command='filebrowser:delete']");
    await call("keyboard", { keys: "Escape" });
    await press("css=.jp-LauncherCard[data-category=Notebook]");
    await call("wait", { target: "css=.jp-Notebook .jp-Cell", timeout_ms: 30_000 });
    for (const menu of words("File Edit View Run Kernel Settings")) {
      await press(`menuitem "${menu}"`);
      await call("keyboard", { keys: "Escape" });
    }
    await press("css=[data-command='kernelmenu:restart']");
    await call("keyboard", { keys: "Escape" });
    await press("css=[data-id=jp-running-sessions]");
  }],

  "node-red": [nodeRed, async (app, { call, press, see }) => {
    await app.deploy([{ id: "t", type: "tab", label: "Orders" }, { id: "i", z: "t", type: "inject", name: "Tick", x: 150, y: 100, wires: [[]], props: [{ p: "payload" }] }]);
    const open = async () => {
      await call("navigate", { url: app.url });
      await call("wait", { target: "css=.red-ui-flow-node-group", timeout_ms: 30_000 });
    };
    await open();
    await press("css=#red-ui-header-button-sidemenu", "css=#menu-item-edit-menu", "css=#menu-item-workspace", "css=#menu-item-export");
    await open();
    await press("css=#red-ui-header-button-sidemenu", "css=#menu-item-import");
    await open();
    await press("css=#red-ui-header-button-sidemenu", "css=#menu-item-user-settings");
    await open();
    await call("click", { target: "css=.red-ui-flow-node-group", count: 2 });
    await see();
    await call("fill", { fields: [{ target: "css=#node-input-name", value: "Tock" }] });
    await press("css=#node-dialog-ok", "css=#red-ui-header-button-deploy-options");
    await call("click", { target: "css=#red-ui-tab-t", count: 2 });
    await see();
  }],

  streamlit: [streamlit, async (app, { call, press, see }) => {
    for (const page of ["prices", "delivery", "order", "."]) {
      await call("navigate", { url: app.url + page });
      await call("wait", { target: "css=[data-testid=stApp][data-test-script-state=notRunning] [data-testid=stElementContainer]", timeout_ms: 40_000 });
      await see();
    }
    await press("css=[data-testid=stMainMenu] button");
    await call("keyboard", { keys: "Escape" });
    await press('button "Deploy"');
  }],

  oscar: [oscar, async (app, { visit, press, each }) => {
    await visit("catalogue/", "catalogue/notes-on-bridges_2/reviews/add/", "catalogue/notes-on-bridges_2/");
    await press('button "Add to cart"');
    await visit("basket/", "checkout/shipping-address/");
    await press('button "Ship to this address"');
    await visit("checkout/preview/");
    await press('button "Place order"');
    const account = `profile/ profile/edit/ profile/delete/ change-password/ orders/ orders/100001/ addresses/ addresses/1/ addresses/1/delete/
      emails/ notifications/inbox/ alerts/ wishlists/create/`;
    await visit(...words(account).map((path) => `accounts/${path}`));
    await each("accounts/wishlists/", 'link "View"', "css=table .dropdown-toggle");
    const dashboard = `. orders/ orders/100001/ catalogue/products/1/ catalogue/products/1/delete/ catalogue/categories/ catalogue/categories/1/delete/
      catalogue/product-types/ users/ users/1/ partners/1/ partners/1/delete/ partners/1/users/select/ reviews/ reviews/1/ reviews/1/delete/ ranges/1/delete/
      vouchers/create/ offers/new/metadata/ pages/create/ reports/`;
    await visit(...words(dashboard).map((path) => `dashboard/${path}`));
    for (const list of ["catalogue/", "ranges/", "partners/"]) await each(`dashboard/${list}`, "css=table .dropdown-toggle");
  }],
};
