// How the judges parse code, and which fields of a node are only its layout.
export const babelOptions = (file) => ({
  sourceType: 'module',
  attachComment: false,
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  allowYieldOutsideFunction: true,
  allowSuperOutsideMethod: true,
  allowUndeclaredExports: true,
  plugins: [...(/\.[cm]?tsx?$/.test(file) ? ['typescript'] : []), ...(/\.[cm]?ts$/.test(file) ? [] : ['jsx']), 'decorators-legacy'],
});
export const LAYOUT = new Set(['start', 'end', 'loc', 'extra', 'comments', 'errors', 'trailingComma']);
