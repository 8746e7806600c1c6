<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for page in pages if benchmark.url and "#" not in page.address %}
<url><loc>{{ to.published(benchmark, page.address) }}</loc></url>
{% endfor %}
</urlset>
