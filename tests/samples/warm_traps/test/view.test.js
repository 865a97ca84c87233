import { screen } from 'screen';
import { show } from '../src/view.js';

test.each(['first', 'second'])('shows the %s text on a clean screen', (text) => {
  show(screen, text);
  expect(screen).toEqual([text]);
});
