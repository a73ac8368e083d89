// What htmx has no setting for.

// It runs a response's scripts, and the content security policy stops only the inline ones.
document.addEventListener("htmx:before:swap", ({ detail }) => {
  for (const { fragment } of detail.tasks) fragment.querySelectorAll("script").forEach((script) => script.remove());
});

// It polls on after a redirect, and each poll would start a slow page's loading again.
let isLeaving = false;
document.addEventListener("htmx:after:request", ({ detail }) => (isLeaving ||= "redirect" in detail.ctx.hx));
document.addEventListener("htmx:before:request", (event) => isLeaving && event.preventDefault());
addEventListener("pageshow", ({ persisted }) => (isLeaving &&= !persisted));
