import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "**/vendor"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, dagre: "readonly", d3: "readonly" } },
    rules: {
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "The repository's text stays text." }))],
    },
  },
];
