B
acmekkkkkkkkkkkkkkkk 