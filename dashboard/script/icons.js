// Icons, each one path on a grid of 24

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z";
const ICONS = {
  logo: "M3 9h18v11H3zM8 9V5h8v4M3 14h18M12 12.5v3",
  overview: "M4 4h6v8H4zM14 4h6v4h-6zM14 12h6v8h-6zM4 16h6v4H4z",
  sessions: "M4 5h16v11h-9l-4.5 4v-4H4zM8 9h8M8 12.5h5",
  lessons: "M9.5 18h5M10.5 21h3M12 3a6 6 0 0 0-3.5 10.9c.7.6 1 1.2 1 2.1h5c0-.9.3-1.5 1-2.1A6 6 0 0 0 12 3z",
  commits: "M12 8.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7zM3 12h5.5M15.5 12H21",
  errors: "M12 4l9.5 16h-19zM12 10v4.5M12 17.2v.1",
  decisions: "M12 3v3M12 13v8M5 6h12l3 3.5-3 3.5H5z",
  memories: "M6 3h12v18l-6-4.5L6 21z",
  goals: "M5 21V4h14l-3 4.5 3 4.5H5",
  commitments: "M4 11V9a3 3 0 0 1 3-3h13l-3-3M20 13v2a3 3 0 0 1-3 3H4l3 3",
  profile: "M12 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8zM4.5 21a7.5 6 0 0 1 15 0",
  records: "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  approvals: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  audit: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  tools: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9c-4.5-1.5-8-4.5-8-9V6zM9 12l2 2 4-4",
  pending: RING,
  done: `${RING}M8.5 12l2.5 2.5 4.5-5`,
  halt: `${RING}M5.7 5.7l12.6 12.6`,
  help: `${RING}M9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v1.5M12 16.7v.1`,
  theme: `${RING}M12 3v18M12 9l4.5-4.5M12 14l7.3-7.3M12 19l8.8-8.8`,
  search: "M11 4a7 7 0 1 0 0 14a7 7 0 0 0 0-14zM16 16l5 5",
  link: "M9 15l6-6M11 6.5l1.5-1.5a4.6 4.6 0 0 1 6.5 6.5L17.5 13M13 17.5L11.5 19A4.6 4.6 0 0 1 5 12.5L6.5 11",
  add: "M12 5v14M5 12h14",
  back: "M15 5l-7 7 7 7",
  close: "M6 6l12 12M18 6L6 18",
  file: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
};

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[Object.hasOwn(ICONS, name) ? name : "records"]);
  svg.append(path);
  return svg;
}
