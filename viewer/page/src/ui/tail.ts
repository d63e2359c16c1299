// A list that grows at its end, and keeps the end in view unless the user has scrolled back.

const NEAR_PIXELS = 8;

export class Tail {
  private isFollowing = true;
  private top = 0;

  constructor(private readonly list: HTMLElement) {
    // Lines that wrap anew also move the end away, so only a move upward counts as scrolling back.
    list.addEventListener('scroll', () => {
      if (list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_PIXELS) this.isFollowing = true;
      else if (list.scrollTop < this.top) this.isFollowing = false;
      this.top = list.scrollTop;
    });
    new ResizeObserver(() => this.isFollowing && this.follow()).observe(list);
  }

  /** Adds an item, and removes an old one if one is given. */
  append(item: HTMLElement, dropped?: Element | null): void {
    this.list.append(item);
    dropped?.remove();
    if (this.isFollowing) this.follow();
  }

  follow(): void {
    this.isFollowing = true;
    this.list.scrollTop = this.list.scrollHeight;
    this.top = this.list.scrollTop;
  }
}
