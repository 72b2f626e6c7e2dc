type Theme = "system" | "light" | "dark";

function chosenTheme(): Theme {
  return (localStorage.getItem("theme") as Theme | null) ?? "system";
}

export function applyTheme() {
  document.documentElement.dataset.theme = chosenTheme();
}

export function chooseTheme(theme: Theme) {
  localStorage.setItem("theme", theme);
  applyTheme();
}
