/** The id of this build of the page, which bundle.js fills in. */
declare const BUILD: string;
