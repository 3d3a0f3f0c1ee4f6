import js from "@eslint/js";

const FROM_MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment"];
const message = "Build elements with dom.js, so that others' words stay text.";

export default [
  js.configs.recommended,
  // TypeScript knows which names exist.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error", "no-eval": "error" } },
  {
    files: ["page/**"],
    rules: { "no-restricted-properties": ["error", ...FROM_MARKUP.map((property) => ({ property, message }))] },
  },
];
