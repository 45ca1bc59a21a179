SELECT title, round(avg(rating), 2) AS score
FROM rating INNER JOIN movies USING (movieid)
GROUP BY title
HAVING count(*) >= 40
ORDER BY score DESC, title
LIMIT 5;
