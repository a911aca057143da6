// The book's rules, for modules.
import book from "../../book/eslint.config.mjs";

export default book.map((config) => ({ ...config, languageOptions: { ecmaVersion: 2022, sourceType: "module" } }));
