import { createApp } from "vue/dist/vue.esm-bundler.js";

createApp({
  data: () => ({
    form: { name: "Old name", bio: "Old bio", plan: "free", news: false, size: "s", day: "", volume: "1" },
  }),
  methods: {
    save() {
      window.submitted = { ...this.form };
    },
  },
  template: `<form @submit.prevent="save">
    <label>Name <input v-model="form.name"></label>
    <label>Bio <textarea v-model.lazy="form.bio"></textarea></label>
    <label>Plan <select v-model="form.plan"><option value="free">Free</option><option value="team">Team</option></select></label>
    <label>News <input type="checkbox" v-model="form.news"></label>
    <label>Small <input type="radio" value="s" v-model="form.size"></label>
    <label>Large <input type="radio" value="l" v-model="form.size"></label>
    <label>Day <input type="date" v-model="form.day"></label>
    <label>Volume <input type="range" v-model="form.volume"></label>
    <button>Save</button>
  </form>`,
}).mount("main");
