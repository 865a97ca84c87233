export const TITLE = 'Shop';

export const show = (screen, text) => screen.push(text.trim());
