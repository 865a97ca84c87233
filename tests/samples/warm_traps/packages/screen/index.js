// Like Testing Library, it registers its clean-up once, when it is first imported.
const screen = [];
afterEach(() => {
  screen.length = 0;
});
exports.screen = screen;
