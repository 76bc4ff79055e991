// What the gallery's pickers offer, and the values that their fields are given.

export const FRUITS = ["Apple", "Apricot", "Banana", "Cherry", "Grape", "Grapefruit", "Lemon"];
/** One name holds others, and one has a curly apostrophe. */
export const COUNTRIES = ["Côte d’Ivoire", "Equatorial Guinea", "Ghana", "Guinea-Bissau", "Guinea", "Norway"];
/** Too many for a list to draw at once. */
export const AUTHORS = Array.from({ length: 120 }, (_, at) => `Author ${at + 1}`);

export const asOptions = (labels) => labels.map((label) => ({ label, value: label }));
export const matching = (labels, query) => labels.filter((label) => label.toLowerCase().includes(query.toLowerCase()));

/** The first authors that fit, as the server tells them. */
export const searchAuthors = async (query) => (await fetch(`/authors?q=${encodeURIComponent(query)}`)).json();

/** Declarations for `field`, by kind. */
export const TEXT = { held: "Old words", give: "Zoë 山田" };
export const NOTES = { held: "Old\nwords", give: "One\n  two" };
export const NUMBER = { empty: null, held: 15, give: "1250.5", want: 1250.5 };
export const FRUIT = { empty: null, held: "Lemon", give: "Grape" };
export const COUNTRY = { empty: null, held: "Norway", give: "Guinea" };
export const APOSTROPHE = { empty: null, held: "Norway", give: "Côte d'Ivoire", want: "Côte d’Ivoire" };
export const AUTHOR = { empty: null, held: "Author 3", give: "Author 57" };
export const EXACTLY = { empty: [], held: ["Banana", "Grapefruit", "Lemon"], give: ["Banana", "Grape"] };
export const ONE_MORE = { empty: [], held: ["Lemon"], give: "Cherry", want: ["Cherry"], wantHeld: ["Cherry", "Lemon"] };
export const ONE_AGAIN = { empty: [], held: ["Cherry", "Lemon"], give: "Cherry", want: ["Cherry"], wantHeld: ["Cherry", "Lemon"] };
export const TAGS = { empty: [], held: ["draft", "urgent"], give: ["new idea", "urgent"] };
export const FREE_TEXT = { held: "Lemon", give: "Ap" };
export const DATE = { empty: null, held: "2025-01-15", give: "2031-03-09" };
export const TIME = { empty: null, held: "09:15", give: "17:05" };
export const RANGE = { empty: null, held: "2025-01-15/2025-01-20", give: "2031-03-09/2031-04-02" };
export const SLIDER = { empty: 0, held: 80, give: "35", want: 35 };
export const SWITCH = { empty: false, held: true, give: "true", giveHeld: "false", want: true, wantHeld: false };
