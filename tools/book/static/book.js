// On a phone the contents open in a dialog, which the theme leaves over the section just chosen.
document.addEventListener("click", (event) => {
  event.target.closest("dialog a[href^='#']")?.closest("dialog").close();
});
