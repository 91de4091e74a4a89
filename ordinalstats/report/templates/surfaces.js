// Browsers allow few 3-D canvases at once, so a surface is drawn only while it is in view.
const watcher = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) {
    if (!isIntersecting) { Plotly.purge(target); continue; }
    const {data, layout} = JSON.parse(target.dataset.figure);
    // On a narrow screen the camera steps back, so that the axes' titles stay in view.
    const back = Math.max(1, 460 / target.clientWidth);
    for (const axis of "xyz") layout.scene.camera.eye[axis] *= back;
    layout.font.size /= back;
    Plotly.newPlot(target, data, layout, {displayModeBar: false, responsive: true, scrollZoom: false});
  }
});
for (const place of document.querySelectorAll("[data-figure]")) {
  // The wheel scrolls the page. The canvas would swallow it even with zooming off.
  place.addEventListener("wheel", event => event.stopPropagation(), {capture: true, passive: true});
  watcher.observe(place);
}
