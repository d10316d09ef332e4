// Where the person is in a list. The browser's history holds it, so that Back and a reload return there.

/** @typedef {{offset?: number, state?: string, scroll?: number}} Place */

/** @returns {Place} */
export const kept = () => history.state ?? {};

/** @param {Place} place */
export const keep = (place) => history.replaceState({ ...kept(), ...place }, "");
